#include "kernel/simt/settings.h"

#include <algorithm>
#include <memory>
#include <vector>

#include "kernel/core/cores.h"
#include "kernel/core/observer.h"
#include "kernel/core/values.h"

namespace tilecalc::simt {
namespace {

// Scalar code that writes more is filling a table or moving data.
constexpr size_t kMostSettings = 256;

struct Settings {
    // None touches another.
    std::vector<Span> spans;
    // Once this core has read a made-up value, what it writes may follow from that.
    int64_t made_up_at_start = made_up_values();
};

PerCore<Settings> settings;

class SettingsKeeper final : public Observer {
    bool watches_flags_and_barriers() const override { return false; }
    void core_starts() override { *settings = {}; }

    void instruction(const Instruction& call) override {
        for (const Access& each : call.accesses()) {
            if (each.memory == Access::kUb && each.writes && !each.span.empty())
                forget_settings(each.span.offset, each.span.end() - each.span.offset);
        }
    }

    void scalar_calls(ScalarBatch batch) override {
        for (const ScalarCall& call : batch) {
            if (call.memory == Access::kUb && call.writes) note(call.access().span);
        }
    }

    static void note(Span span) {
        std::vector<Span>& spans = settings->spans;
        if (made_up_values() != settings->made_up_at_start || spans.size() == kMostSettings)
            return forget_settings(span.offset, span.bytes);
        const auto joins = [&](const Span& each) {
            if (each.end() < span.offset || span.end() < each.offset) return false;
            const int64_t start = std::min(span.offset, each.offset);
            span = {start, std::max(span.end(), each.end()) - start};
            return true;
        };
        spans.erase(std::remove_if(spans.begin(), spans.end(), joins), spans.end());
        spans.push_back(span);
    }
};

const bool keeper_is_added = add_observer(
    []() -> std::unique_ptr<Observer> { return holds_values() ? nullptr : std::make_unique<SettingsKeeper>(); });

}  // namespace

bool is_setting(int64_t address, int64_t bytes) {
    const auto holds = [=](const Span& each) { return each.offset <= address && address + bytes <= each.end(); };
    return std::any_of(settings->spans.begin(), settings->spans.end(), holds);
}

void forget_settings(int64_t address, int64_t bytes) {
    std::vector<Span>& spans = settings->spans;
    const auto meets = [=](const Span& each) { return each.offset < address + bytes && address < each.end(); };
    spans.erase(std::remove_if(spans.begin(), spans.end(), meets), spans.end());
}

}  // namespace tilecalc::simt
