// A message as a line of text. A command's or notice's fields follow from its frame's descriptor.
#include "bridge/checksum.h"
#include "bridge/hello.h"
#include "bridge/message_copy.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_TEXT = 200, LONGEST_LIST = 16 };

const char *cw_end_name(cw_link_end end)
{
    return cw_role_name(cw_end_traits_of(end)->role);
}

__attribute__((format(printf, 2, 3))) static void add(cw_message_text *to, const char *format, ...)
{
    size_t used = strlen(to->text);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(to->text + used, sizeof to->text - used, format, arguments);
    va_end(arguments);
}

static void add_quoted(cw_message_text *to, const char *text)
{
    size_t length = strnlen(text, LONGEST_TEXT);
    add(to, "\"");
    for (size_t i = 0; i < length; i++) {
        unsigned char c = (unsigned char)text[i];
        add(to, c < ' ' || c > '~' || c == '"' || c == '\\' ? "\\x%02x" : "%c", c);
    }
    add(to, text[length] ? "\"..." : "\"");
}

static uint64_t number_at(const ProtobufCFieldDescriptor *field, const void *values, size_t index)
{
    bool wide = field->type == PROTOBUF_C_TYPE_UINT64 || field->type == PROTOBUF_C_TYPE_FIXED64 ||
                field->type == PROTOBUF_C_TYPE_INT64;
    return wide ? ((const uint64_t *)values)[index] : ((const uint32_t *)values)[index];
}

static void add_list(cw_message_text *to, const ProtobufCFieldDescriptor *field, const void *values,
                     size_t count)
{
    if (field->type == PROTOBUF_C_TYPE_MESSAGE || field->type == PROTOBUF_C_TYPE_BYTES ||
        field->type == PROTOBUF_C_TYPE_STRING) {
        add(to, "<%zu>", count);
        return;
    }
    for (size_t i = 0; i < cw_min(count, LONGEST_LIST); i++)
        add(to, "%s%" PRIu64, i ? "," : "", number_at(field, values, i));
    add(to, "%s", count > LONGEST_LIST ? ",..." : "");
}

static const char *enum_name(const ProtobufCFieldDescriptor *field, const void *value)
{
    const ProtobufCEnumValue *known =
        protobuf_c_enum_descriptor_get_value(field->descriptor, *(const int *)value);
    return known ? known->name : "?";
}

// Says whether the field has a value worth showing.
static bool add_value(cw_message_text *to, const ProtobufCFieldDescriptor *field, const char *in)
{
    const void *value = in + field->offset;
    if (field->label == PROTOBUF_C_LABEL_REPEATED) {
        size_t count = *(const size_t *)(in + field->quantifier_offset);
        const void *values = *(void *const *)value;
        add_list(to, field, values, count);
        return count && (count > 3 || number_at(field, values, 0)); // not an unused grid
    }
    if (field->type == PROTOBUF_C_TYPE_STRING) {
        add_quoted(to, *(char *const *)value);
        return **(char *const *)value;
    }
    if (field->type == PROTOBUF_C_TYPE_BYTES) {
        const ProtobufCBinaryData *data = value;
        add(to, "%zu#%08" PRIx32, data->len, cw_checksum(CW_CHECKSUM_START, data->data, data->len));
        return data->len;
    }
    if (field->type == PROTOBUF_C_TYPE_ENUM)
        add(to, "%s", enum_name(field, value));
    else
        add(to, strstr(field->name, "address") ? "0x%" PRIx64 : "%" PRIu64,
            number_at(field, value, 0));
    return number_at(field, value, 0);
}

// NOLINTNEXTLINE(misc-no-recursion): the schema has no cycles
static void add_fields(cw_message_text *to, const ProtobufCMessage *message, const char *prefix)
{
    const char *in = (const char *)message;
    for (unsigned i = 0; i < message->descriptor->n_fields; i++) {
        const ProtobufCFieldDescriptor *field = &message->descriptor->fields[i];
        size_t before = strlen(to->text);
        if (field->type == PROTOBUF_C_TYPE_MESSAGE && field->label != PROTOBUF_C_LABEL_REPEATED) {
            const ProtobufCMessage *inner = *(ProtobufCMessage *const *)(in + field->offset);
            if (inner)
                add_fields(to, inner, field->name);
        } else if (!*prefix && strcmp(field->name, "kind") == 0) {
            add(to, " %s", enum_name(field, in + field->offset));
        } else if (*prefix || strcmp(field->name, "time_ps") != 0) {
            add(to, " %s%s%s=", prefix, *prefix ? "." : "", field->name);
            if (!add_value(to, field, in))
                to->text[before] = '\0';
        }
    }
}

cw_message_text cw_message_copy_text(const cw_message_copy *copy)
{
    const cw_memory_request *request = &copy->message.request;
    const cw_memory_response *response = &copy->message.response;
    const cw_frame *frame = copy->storage;
    cw_message_text line;
    line.text[0] = '\0';
    add(&line, "%" PRIu64 " %s", copy->message.time_ps, cw_end_name(copy->sender));
    switch (copy->sender) {
    case CW_HOST_TO_GPU: add_fields(&line, &frame->commands[0]->base, ""); break;
    case CW_GPU_TO_HOST: add_fields(&line, &frame->notices[0]->base, ""); break;
    case CW_GPU_TO_MEMORY:
        add(&line, " %s channel=%" PRIu32 " id=%" PRIu64 " address=0x%" PRIx64 " bytes=%" PRIu32,
            request->kind == CW_MEMORY_WRITE ? "WRITE" : "READ", request->channel, request->id,
            request->address, request->bytes);
        if (request->origin == CW_ORIGIN_COPY)
            add(&line, " origin=copy");
        else
            add(&line, " origin=%" PRIu32, request->origin);
        break;
    case CW_MEMORY_TO_GPU:
        add(&line, " RESPONSE channel=%" PRIu32 " id=%" PRIu64, response->channel, response->id);
        break;
    }
    return line;
}
