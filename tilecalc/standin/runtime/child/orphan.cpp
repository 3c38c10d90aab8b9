// A child must not outlive tilecalc, even if that is killed with no chance to clean up.
#include <sys/prctl.h>

#include <csignal>

namespace {

// Before any constructor of the user's code.
__attribute__((constructor(101))) void die_with_parent() { prctl(PR_SET_PDEATHSIG, SIGKILL); }

}  // namespace
