#pragma once

// The values of the attribute `mode`.
enum Mode {
    kSound,
    kThirdStepLoadsTheFirst,
    kCoresOnlyWhenHuge,
    kUsesForgottenField,
    kKeepsFirstLength,
    kCountsCalls,
    kFailsOnTwoCores,
    kNegates,
    kDoublesTwice,
};
