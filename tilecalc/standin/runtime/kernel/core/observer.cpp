#include "kernel/core/observer.h"

namespace tilecalc {
namespace {

std::vector<std::unique_ptr<Observer>> started;

// In a function, since other files add to it before main.
std::vector<std::unique_ptr<Observer> (*)()>& makers() {
    static std::vector<std::unique_ptr<Observer> (*)()> list;
    return list;
}

}  // namespace

bool add_observer(std::unique_ptr<Observer> (*make)()) {
    makers().push_back(make);
    return true;
}

void start_observers() {
    for (const auto make : makers()) {
        if (auto observer = make()) started.push_back(std::move(observer));
    }
}

const std::vector<std::unique_ptr<Observer>>& observers() { return started; }

}  // namespace tilecalc
