// Lines for the user, on standard error.
#ifndef CW_SAY_H
#define CW_SAY_H

// Writes "cowarp: ", the text and a newline, all in one piece. It is one line, whatever a user's or
// a peer's words hold.
void cw_say(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
