"""Where the filter goes: last before the base, after any smoother and mux."""

from ocular_safety.errors import InputError
from ocular_safety.importing.configuration import Configuration
from ocular_safety.importing.draft import Draft, default_of
from ocular_safety.importing.settings import Found

_MUX_OUTPUT = "cmd_vel_out"
_REMAPPED = "a launch file may remap it"
_COMMANDS_A_TIMEOUT = 3.0


def import_wiring(files: Configuration, draft: Draft) -> None:
    monitor = files.monitor
    before, after = monitor.topic("cmd_vel_in_topic"), monitor.topic("cmd_vel_out_topic")
    if files.mux:
        source, sink = _after_mux(files, draft)
        if monitor:
            taken, sent = (each.value if each else "its topic" for each in (before, after))
            draft.wiring.append(
                f"Stop launching {monitor.name}. What read {sent} from it now needs {taken}."
            )
    else:
        source = draft.assume("cmd_vel_in_topic", before, default_of("cmd_vel_in_topic"), _REMAPPED)
        sink = draft.assume("cmd_vel_out_topic", after, _base_topic(files, draft), _REMAPPED)
        if monitor:
            draft.wiring.append(
                f"Stop launching {monitor.name}, and take it off the lifecycle manager's list. "
                "Or, for the manager to run the filter in its place, "
                f"--set node_name={monitor.name} --set autostart=false"
            )
        last = files.smoother.name if files.smoother else "your controller"
        draft.wiring += [
            f"Have {last} publish on {source}, and the base listen on {sink}.",
            (
                f"Remap all else that publishes on {sink} to {source}. Nav2's own bringup has "
                "docking_server there, and on Humble behavior_server. A mux goes before the filter."
            ),
        ]
    if draft.given.get("shadow") is True:
        draft.warn("Shadow mode protects nothing: keep today's safeguards, and rewire only later.")
    within = f" --namespace {files.namespace}" if files.namespace else ""
    draft.wiring += [
        f"Start the filter: ocular-safety up --params FILE{within}",
        f"See that nothing else reaches {sink}: ocular-safety doctor --params FILE{within}",
    ]
    draft.put("state_topic", monitor.topic("state_topic"))
    _import_timeouts(files, draft)


def warn_of_absolute_topics(draft: Draft) -> None:
    topics = [str(each.value) for name, each in draft.values.items() if name.endswith("topic")]
    if absolute := [topic for topic in topics if topic.startswith("/")]:
        draft.warn(f"A namespace will not apply to {', '.join(absolute)}, because of the slash.")


def _after_mux(files: Configuration, draft: Draft) -> tuple[str, str]:
    mux = files.mux
    found = filter(None, map(mux.topic, mux.matching(r"topics\..+\.topic")))
    inputs = {each.value.lstrip("/"): each.origin for each in found}
    source = draft.put("cmd_vel_in_topic", Found(_MUX_OUTPUT, f"the output of {mux.name}"))
    usual = _base_topic(files, draft)
    if usual in inputs:
        meaning = f"where the base listens; {usual} is an input of {mux.name}"
        sink = draft.require("cmd_vel_out_topic", None, "TOPIC", meaning)
    else:
        sink = draft.assume("cmd_vel_out_topic", None, usual, _REMAPPED)
    if origin := inputs.get(str(sink).lstrip("/")):
        raise InputError(f"cmd_vel_out_topic needs to be the base's topic, but {sink} is {origin}")
    draft.wiring += [
        (
            f"Have {mux.name} publish on {source}: its launch file now remaps {_MUX_OUTPUT} to the "
            "base. Its inputs and locks stay as they are, and all of them then pass the filter."
        ),
        f"The topic that it was remapped to is the one for cmd_vel_out_topic, now {sink}.",
    ]
    return source, sink


def _base_topic(files: Configuration, draft: Draft) -> str:
    if not files.base_kind:
        return str(default_of("cmd_vel_out_topic"))
    topic = "cmd_vel" if files.base_kind.value == "differential" else "reference"
    suffix = "" if draft.values["cmd_vel_out_stamped"].value else "_unstamped"
    return f"{files.base.name}/{topic}{suffix}"


def _import_timeouts(files: Configuration, draft: Draft) -> None:
    zeros = files.monitor.number("stop_pub_timeout")
    if zeros and zeros.value >= default_of("stop_pub_timeout"):
        draft.put("stop_pub_timeout", zeros)
    elif zeros:
        draft.leave(zeros.origin, "the default sends zeros for longer")
    rate = files.smoother.number("smoothing_frequency")
    rate = rate or files.controller.number("controller_frequency")
    if rate and 0.0 < rate.value < _COMMANDS_A_TIMEOUT / default_of("command_timeout"):
        timeout = round(_COMMANDS_A_TIMEOUT / rate.value, 2)
        draft.put("command_timeout", Found(timeout, f"three periods of {rate.origin}"))
