"""Whether commands are stamped, which depends on the ROS distribution as well as on the files."""

from ocular_safety.importing.configuration import Configuration
from ocular_safety.importing.draft import Draft
from ocular_safety.importing.settings import Found

_STAMPED = "enable_stamped_cmd_vel"
# Names that each distribution brought in, the newest first, and one that only Humble has.
_TELLTALES = {
    "Kilted or later": "error_code_name_prefixes",
    "Jazzy": rf"{_STAMPED}|navigators|progress_checker_plugins|.+\.max_deceleration",
    "Humble": r"progress_checker_plugin|plugin_lib_names|use_stamped_vel|.+\.max_points",
}


def import_command_types(files: Configuration, draft: Draft) -> None:
    distribution = next((name for name, keys in _TELLTALES.items() if files.having(keys)), "")
    why = f"the files look like {distribution}'s" if distribution else "no file tells"
    nodes = files.monitor, files.smoother, files.controller, *files.having(_STAMPED)
    flags = [flag for node in nodes if (flag := node.flag(_STAMPED))]
    of_nav2 = next(iter(flags), None)
    if other := next((flag for flag in flags if flag.value != flags[0].value), None):
        draft.warn(f"{flags[0].origin} and {other.origin} disagree on the type of commands.")
    of_base = _of_base(files, distribution, draft)
    if files.mux:
        # Today the mux takes Nav2's commands and feeds the base, so all three agree.
        found, usual = files.mux.flag("use_stamped") or of_nav2 or of_base, distribution != "Humble"
    else:
        found, usual = of_nav2, distribution == "Kilted or later"
    is_stamped = draft.assume("cmd_vel_in_stamped", found, usual, why)
    draft.put("cmd_vel_out_stamped", of_base or Found(is_stamped, "as the input"))


def _of_base(files: Configuration, distribution: str, draft: Draft) -> Found[bool] | None:
    if not files.base_kind:
        return None
    flag = files.base.flag("use_stamped_vel")
    if flag and distribution == "Humble":
        return flag
    if flag and not flag.value:
        draft.leave(flag.origin, "since Jazzy the controller takes only TwistStamped")
    return Found(True, f"what {files.base.name} takes")
