#include "tilecalc/gaps.h"

#include "tilecalc/kernel/base.h"

void tilecalc::reach_gap(const char* what, const char* file, int line) { not_modelled(Site::here(file, line), what); }
