"""The flags that a user's host and kernel are both compiled with."""

from collections.abc import Sequence

from tilecalc.native.builds.cache import generated_folder
from tilecalc.native.builds.compiler import compiler
from tilecalc.native.source.toolkit_headers import NEST, Reach
from tilecalc.rules.target import Target

# The debug information then has the layouts of types too, and not only lines.
WITH_TYPES = ("-g2",)
# Sends the bounds sanitizer's reports to our runtimes.
BOUNDS_LINK_FLAG = "-Wl,--wrap=__ubsan_handle_out_of_bounds"


def user_code_flags() -> list[str]:
    """The vendor's compiler is a lenient Clang, and real code relies on that."""
    # In DWARF 5, addr2line 2.40 gives the lines of some headers the name of the source that includes them.
    flags = ["-gdwarf-4", "-g1"]
    flags += ["-std=gnu++17", "-w", "-fwrapv", "-fno-strict-aliasing", "-ffp-contract=off", "-U_FORTIFY_SOURCE"]
    # By it our runtimes count the work of the user's own code, and see what it has reached.
    flags += ["-fsanitize-coverage=trace-pc"]
    if compiler().is_clang:
        flags += ["-fsanitize-coverage=no-prune", "-fsanitize=array-bounds"]
        return [*flags, "-Wno-c++11-narrowing", "-ferror-limit=5", "-fno-color-diagnostics"]
    # The strict form also checks an array that ends a struct.
    flags += ["-fsanitize=bounds-strict"]
    return [*flags, "-fpermissive", "-Wno-narrowing", "-fmax-errors=5", "-fdiagnostics-color=never"]


def with_narrowing_warnings(flags: Sequence[str]) -> list[str]:
    """g++ cannot give only one kind of warning, so it gives its usual ones too."""
    kept = [flag for flag in flags if flag not in ("-w", "-Wno-narrowing", "-Wno-c++11-narrowing")]
    if compiler().is_clang:
        return [*kept, "-Wno-everything", "-Wc++11-narrowing", "-Wno-error=c++11-narrowing", "-fno-caret-diagnostics"]
    return [*kept, "-Wnarrowing", "-Wno-error=narrowing"]


def stand_in_flags(reach: Reach) -> list[str]:
    # After the system's folders, so that a standard header is never hidden.
    return ["-idirafter", str(generated_folder(reach.generated) / NEST)]


def target_flags(target: Target) -> list[str]:
    """kernel_operator.h takes the arch's macros from a generated header. A user's -D replaces one."""
    macros = (f"#ifndef {name}\n#define {name} {value}\n#endif\n" for name, value in target.kernel_macros.items())
    return [f"-I{generated_folder({'tilecalc_target.h': ''.join(macros)})}"]
