// REG_OP declares an operator to the graph compiler. Some hosts include it, but a launch follows the OpDef alone.
#pragma once

namespace tilecalc::host {
struct Prototype {
    constexpr Prototype unused() const { return *this; }
};
}  // namespace tilecalc::host

#define REG_OP(op_type) constexpr auto tilecalc_prototype_##op_type = tilecalc::host::Prototype()
#define INPUT(...) unused()
#define OPTIONAL_INPUT(...) unused()
#define DYNAMIC_INPUT(...) unused()
#define OUTPUT(...) unused()
#define DYNAMIC_OUTPUT(...) unused()
#define ATTR(...) unused()
#define REQUIRED_ATTR(...) unused()
#define DATATYPE(...) unused()
#define OP_END_FACTORY_REG(op_type) unused();
