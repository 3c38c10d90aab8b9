"""The flags that a user's host and kernel are both compiled with."""

from tilecalc.native.builds.cache import generated_folder
from tilecalc.native.builds.compiler import compiler
from tilecalc.native.source.toolkit_headers import NEST, Reach
from tilecalc.rules.target import Target

# The debug information then has the layouts of types too, and not only lines.
WITH_TYPES = ("-g2",)


def user_code_flags() -> list[str]:
    """The vendor's compiler is a lenient Clang, and real code relies on that."""
    # In DWARF 5, addr2line 2.40 gives the lines of some headers the name of the source that includes them.
    flags = ["-gdwarf-4", "-g1"]
    flags += ["-std=gnu++17", "-w", "-fwrapv", "-fno-strict-aliasing", "-ffp-contract=off", "-U_FORTIFY_SOURCE"]
    # By it our runtimes count the work of the user's own code, and see what it has reached.
    flags += ["-fsanitize-coverage=trace-pc"]
    if compiler().is_clang:
        flags += ["-fsanitize-coverage=no-prune"]
        return [*flags, "-Wno-c++11-narrowing", "-ferror-limit=5", "-fno-color-diagnostics"]
    return [*flags, "-fpermissive", "-Wno-narrowing", "-fmax-errors=5", "-fdiagnostics-color=never"]


def stand_in_flags(reach: Reach) -> list[str]:
    # After the system's folders, so that a standard header is never hidden.
    return ["-idirafter", str(generated_folder(reach.generated) / NEST)]


def target_flags(target: Target) -> list[str]:
    """kernel_operator.h takes the arch's macros from a generated header. A user's -D replaces one."""
    macros = (f"#ifndef {name}\n#define {name} {value}\n#endif\n" for name, value in target.kernel_macros.items())
    return [f"-I{generated_folder({'tilecalc_target.h': ''.join(macros)})}"]
