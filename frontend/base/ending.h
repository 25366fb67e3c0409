// How a run ended, as far as the GPU cannot know. Its own faults take precedence over COMPLETED
// and FAILED, being the more exact cause.
#ifndef CW_ENDING_H
#define CW_ENDING_H

typedef enum cw_ending {
    CW_ENDED_COMPLETED,
    CW_ENDED_INTERRUPTED, // SIGINT or SIGTERM
    CW_ENDED_PEER_FAILED, // a peer died or broke the protocol
    CW_ENDED_FAILED       // any other failure: the program crashed, or cowarp refused it
} cw_ending;

#endif
