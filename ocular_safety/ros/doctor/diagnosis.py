"""Names what is wrong with a live graph."""

from ocular_safety.parameters.schema import StackParameters
from ocular_safety.ros.doctor.bypasses import check_bypasses
from ocular_safety.ros.doctor.finding import Finding
from ocular_safety.ros.doctor.survey import Survey
from ocular_safety.ros.doctor.timing import check_timing
from ocular_safety.ros.doctor.topics import check_frames, check_inputs, check_output
from ocular_safety.stack.ports import STATUS


def diagnose(parameters: StackParameters, survey: Survey) -> list[Finding]:
    if not survey.publishers and not survey.subscribers:
        remedy = "Start the robot, and use its ROS_DOMAIN_ID and RMW_IMPLEMENTATION here."
        return [Finding("missing", "", "No other node can be seen.", remedy)]
    checks = [check_inputs, check_frames, check_timing]
    # In shadow mode the filter may run beside the robot's chain of commands, and drive nothing.
    if not parameters.shadow or survey.followers_of(parameters.cmd_vel_out_topic):
        checks = [check_bypasses, check_output, *checks]
    findings = [finding for check in checks for finding in check(parameters, survey)]
    # The filter also judges what is inside the messages.
    if not findings and survey.status and survey.status.mode == "fault":
        problem = f"The filter holds the robot: {survey.status.mode_cause}"
        remedy = "Mend that input, and see that the filter runs with this parameter file."
        findings.append(Finding("fault", survey.resolve(STATUS.topic), problem, remedy))
    return list(dict.fromkeys(findings))
