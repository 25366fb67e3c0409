#include "frontend/cuda/console.h"

#include "frontend/base/say.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct text {
    cw_event link;
    FILE *stream;
    size_t length;
    uint8_t bytes[];
} text;

static void show(FILE *stream, const uint8_t *bytes, size_t length)
{
    (void)fwrite(bytes, 1, length, stream);
    (void)fflush(stream);
}

void cw_console_take(cw_console *console, const cw_host_notice *notice)
{
    FILE *stream = notice->value == CW_TEXT_OUTPUT ? stdout : stderr;
    if (notice->bytes && !console->told_of_loss)
        cw_say("%" PRIu64 " bytes of what kernels printed were overwritten by later output%s",
               notice->bytes, stream == stdout ? ": raise cudaLimitPrintfFifoSize" : "");
    console->told_of_loss |= notice->bytes != 0;
    if (!notice->data_bytes)
        return;
    text *kept = malloc(sizeof *kept + notice->data_bytes);
    if (kept) {
        *kept = (text){.stream = stream, .length = notice->data_bytes};
        memcpy(kept->bytes, notice->data, notice->data_bytes);
        cw_list_append(&console->texts, &kept->link);
    } else { // early, rather than never
        cw_console_flush(console);
        show(stream, notice->data, notice->data_bytes);
    }
}

void cw_console_flush(cw_console *console)
{
    for (text *oldest; (oldest = cw_list_take(&console->texts));) {
        show(oldest->stream, oldest->bytes, oldest->length);
        free(oldest);
    }
}
