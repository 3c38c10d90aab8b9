// Prints what a generated Walker gives, for test_equals_python.py.
#include <cinttypes>
#include <cstdio>

template <typename Numbers>
void print_list(const Numbers &numbers, size_t count)
{
    for (size_t index = 0; index < count; ++index) std::printf("%c%" PRIu64, index ? ',' : '[', uint64_t(numbers[index]));
    std::printf("],");
}

template <typename Copy>
void print_copy(const Copy &copy)
{
    const uint64_t numbers[] = {copy.needed, copy.offset, copy.bursts, copy.length, copy.stride, copy.ub_stride};
    print_list(numbers, 6);
}

// Only strided has boxes.
template <typename Walker, typename Step>
auto print_box(const Walker &walker, const Step &step, uint32_t inputs, int) -> decltype(void(step.pitch))
{
    print_list(step.extent, walker.rank());
    print_list(step.in_rows, inputs);
    uint64_t pitches[16];
    for (uint32_t input = 0; input < inputs; ++input) pitches[input] = walker.is_column(input) ? 1 : step.pitch;
    print_list(pitches, inputs);
    std::printf("%" PRIu64 ",", step.rows);
}

template <typename Walker, typename Step>
void print_box(const Walker &, const Step &, uint32_t, long) {}

// Reads CORE SHOWN COLUMNS AXIS SHORT BYTE..., and prints the buffers, the first SHOWN steps and the last as a
// Python literal.
template <typename Tiling, typename MakeWalker>
int walk(uint32_t inputs, MakeWalker make_walker)
{
    uint64_t core, shown, columns, axis;
    uint32_t short_input;
    while (std::scanf("%" SCNu64 "%" SCNu64 "%" SCNu64 "%" SCNu64 "%" SCNu32, &core, &shown, &columns, &axis, &short_input) == 5) {
        Tiling tiling;
        for (size_t at = 0; at < sizeof tiling; ++at) {
            if (std::scanf("%2hhx", reinterpret_cast<unsigned char *>(&tiling) + at) != 1) return 1;
        }
        const auto walker = make_walker(tiling, core, columns, axis, short_input);
        const auto ub = walker.buffers();
        std::printf("%" PRIu64 ",(", walker.steps());
        print_list(ub.in_bytes, inputs);
        print_list(ub.expansion_bytes, inputs);
        std::printf("%" PRIu64 ",%" PRIu64 ",%" PRIu64 "),[", ub.out_bytes, ub.temporary_bytes, ub.total_bytes);
        for (uint64_t index = 0; index < walker.steps(); ++index) {
            if (index >= shown) index = walker.steps() - 1;
            const auto step = walker.step(index);
            std::printf("(%" PRIu64 ",%" PRIu64 ",[", index, step.length);
            for (const auto &copy : step.in) print_copy(copy);
            print_copy(step.out);
            std::printf("],[");
            print_box(walker, step, inputs, 0);
            std::printf("]),");
        }
        std::puts("]");
    }
    return 0;
}
