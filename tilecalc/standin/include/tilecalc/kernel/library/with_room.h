// The two forms of a high-level call.
#pragma once

#include "tilecalc/kernel/library/room.h"

// Defines a call with a temporary between its two lists of parameters, and without one. The body sees `room`.
#define TILECALC_LIST(...) __VA_ARGS__
#define TILECALC_WITH_ROOM(head, name, before, after, ...)                                                  \
    template <TILECALC_LIST head>                                                                           \
    void name(TILECALC_LIST before, const LocalTensor<uint8_t>& room, TILECALC_LIST after, TILECALC_SITE) { \
        __VA_ARGS__;                                                                                        \
    }                                                                                                       \
    template <TILECALC_LIST head>                                                                           \
    void name(TILECALC_LIST before, TILECALC_LIST after, TILECALC_SITE) {                                   \
        const tilecalc::library::Room room;                                                                 \
        __VA_ARGS__;                                                                                        \
    }
