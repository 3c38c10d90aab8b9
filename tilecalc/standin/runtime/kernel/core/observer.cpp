#include "kernel/core/observer.h"

#include <utility>

namespace tilecalc {
namespace {

std::vector<std::unique_ptr<Observer>> started;

// In a function, since other files add to it before main.
std::vector<std::unique_ptr<Observer> (*)()>& makers() {
    static std::vector<std::unique_ptr<Observer> (*)()> list;
    return list;
}

}  // namespace

std::array<std::vector<Observer*>, kLanes> call_watchers;
std::vector<Observer*> flag_watchers;
UnseenScalars unseen_scalars;

bool add_observer(std::unique_ptr<Observer> (*make)()) {
    makers().push_back(make);
    return true;
}

void start_observers() {
    std::vector<std::unique_ptr<Observer>> made;
    for (const auto make : makers()) {
        if (auto observer = make()) made.push_back(std::move(observer));
    }
    replace_observers(std::move(made));
}

std::vector<std::unique_ptr<Observer>> replace_observers(std::vector<std::unique_ptr<Observer>> others) {
    started.swap(others);
    call_watchers = {};
    flag_watchers.clear();
    for (const auto& observer : started) {
        for (const Lane lane : kAllLanes) {
            if (observer->watches_calls_on(lane)) call_watchers[lane].push_back(observer.get());
        }
        if (observer->watches_flags_and_barriers()) flag_watchers.push_back(observer.get());
    }
    return others;
}

const std::vector<std::unique_ptr<Observer>>& observers() {
    end_scalar_batch();
    return started;
}

void show_scalar_batch() {
    // Emptied first, since an observer's finding ends the batch again.
    const ScalarBatch batch = {unseen_scalars.calls.data(), std::exchange(unseen_scalars.count, 0)};
    for (Observer* observer : call_watchers[kScalar]) observer->scalar_calls(batch);
}

}  // namespace tilecalc
