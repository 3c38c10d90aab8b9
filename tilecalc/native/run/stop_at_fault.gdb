# gdb reads this for `tilecalc run --debug`. See debugger.py.
set confirm off
set pagination off
set breakpoint pending on
set print thread-events off
set print frame-arguments presence
break tilecalc_breakpoint if *(int*)&tilecalc_debug_event == $tilecalc_event

python
import os


def tilecalc_users_frame(cache):
    """The stand-in's files have relative names, and generated ones lie in the cache."""
    frame = gdb.newest_frame() if gdb.selected_inferior().pid else None
    while frame:
        source = frame.find_sal().symtab
        if source and os.path.isabs(source.filename) and not source.filename.startswith((cache, "/usr/include/")):
            return frame
        frame = frame.older()


def tilecalc_run(later_stop, cache):
    def show_users_line():
        frame = tilecalc_users_frame(cache)
        if frame and frame != gdb.newest_frame():
            frame.select()
            gdb.execute("frame")
        return frame

    if int(gdb.parse_and_eval("$tilecalc_event")) >= 0:
        gdb.execute("run", to_string=True)
    if not show_users_line():
        gdb.execute("delete")
        gdb.execute("break " + later_stop, to_string=True)
        gdb.execute("run")
    if gdb.selected_inferior().pid:
        print("This is core %s. `bt` shows the calls, `info locals` the variables, and `run` starts again."
              % gdb.parse_and_eval("*(long*)&block_idx"))
    gdb.events.stop.connect(lambda _: gdb.selected_frame().name() == "tilecalc_breakpoint" and show_users_line())
end
