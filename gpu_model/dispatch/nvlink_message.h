// What one GPU says to another: the messages in an NVLINK notice, and in the command that the
// host makes of it. The numbers and the layout are part of the protocol.
#ifndef CW_NVLINK_MESSAGE_H
#define CW_NVLINK_MESSAGE_H

#include "gpu_model/basics.h"

enum { CW_NVLINK_BURST_BYTES = 4096 }; // most data in one message

// The first four are requests, which get a REPLY. All but COPY name a line of the receiver's
// memory.
typedef enum cw_nvlink_kind {
    CW_NVLINK_LOAD,   // detail = a bit for each sector -> those sectors
    CW_NVLINK_STORE,  // detail likewise; data = a cw_nvlink_sector for each
    CW_NVLINK_ATOMIC, // detail = words; data = each one's offset in a byte, then their operands
                      //   -> the old words
    CW_NVLINK_COPY,   // data = the bytes to store at the address
    CW_NVLINK_REPLY,
} cw_nvlink_kind;

// The head of a message, which its data follows with no padding.
typedef struct cw_nvlink_message {
    uint64_t address;
    uint32_t tag; // chosen for a request, and repeated in its reply
    uint32_t data_bytes;
    uint32_t detail;
    uint8_t kind;                     // a cw_nvlink_kind
    uint8_t operation, number, width; // of an ATOMIC's words, as in host_access.h
} cw_nvlink_message;

typedef struct cw_nvlink_sector {
    uint32_t written; // a bit for each byte
    uint8_t data[CW_SECTOR_BYTES];
} cw_nvlink_sector;

// Reads the head of the first message among some bytes. False if that message is malformed.
bool cw_nvlink_message_read(const uint8_t *from, size_t bytes, cw_nvlink_message *message);

// The data that a link is charged for, and that a request's reply has.
uint32_t cw_nvlink_payload_bytes(const cw_nvlink_message *message);
uint32_t cw_nvlink_reply_bytes(const cw_nvlink_message *request);

#endif
