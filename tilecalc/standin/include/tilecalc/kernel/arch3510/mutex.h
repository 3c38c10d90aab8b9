// Locks that order the pipes of one core.
#pragma once

#include "tilecalc/kernel/vector/operands.h"

namespace tilecalc {

void lock_mutex(pipe_t pipe, int id, Site site);
void unlock_mutex(pipe_t pipe, int id, Site site);
int alloc_mutex_id(Site site);
void release_mutex_id(int id, Site site);

}  // namespace tilecalc

namespace AscendC {

using MutexID = uint8_t;

class Mutex {
public:
    template <pipe_t pipe>
    static void Lock(MutexID id, TILECALC_SITE) {
        tilecalc::lock_mutex(pipe, id, site);
    }

    template <pipe_t pipe>
    static void Unlock(MutexID id, TILECALC_SITE) {
        tilecalc::unlock_mutex(pipe, id, site);
    }
};

inline MutexID AllocMutexID(TILECALC_SITE) { return static_cast<MutexID>(tilecalc::alloc_mutex_id(site)); }
inline void ReleaseMutexID(MutexID id, TILECALC_SITE) { tilecalc::release_mutex_id(id, site); }

}  // namespace AscendC
