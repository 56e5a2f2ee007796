"""The tables of `bench`."""

from typing import Any

from ocular_safety.cli.common import print_table

_CASE = {"case": ("case", ""), "size": ("size", ",d")}
_TIMES = {
    "p50_us": ("p50 (µs)", ",.0f"),
    "p99_us": ("p99", ",.0f"),
    "peer_p50_us": ("peer p50", ",.0f"),
    "peer_p99_us": ("peer p99", ",.0f"),
    "peer": ("peer", ""),
}
_SOLVERS = {
    "osqp_share": ("OSQP's share", ".1%"),
    "osqp_p50_us": ("p50 (µs)", ".0f"),
    "osqp_p99_us": ("p99", ".0f"),
    "closed_form_p50_us": ("closed form p50", ".0f"),
    "closed_form_p99_us": ("p99", ".0f"),
}
_PROCESS = {
    "memory_mb": ("peak MB", ".0f"),
    "cpu_share": ("core", ".0%"),
    "max_us": ("worst (µs)", ",.0f"),
    "peer_max_us": ("peer's", ",.0f"),
    "faults": ("faults", "d"),
    "alarms": ("alarms", "d"),
}
# Each is printed for the rows that have its key.
_REMARKS = {
    "allowed_share": "let run for {allowed_share:.0%} of the time, it answered {steps} times, "
    "and the relay {peer_steps}.",
    "clouds_hz": "{clouds_hz:.1f} clouds were reduced a second.",
    "answered_share": "of {sent_hz:.0f} commands a second, {answered_share:.1%} were answered.",
    "answer_p50_us": "the first answer came after {answer_p50_us:,.0f} µs (p50).",
}


def print_rows(rows: list[dict[str, Any]]) -> None:
    for columns in (_TIMES, _SOLVERS, _PROCESS):
        if having := [dict.fromkeys(columns) | row for row in rows if next(iter(columns)) in row]:
            print_table(having, _CASE | columns)
    for row in rows:
        for key in filter(row.__contains__, _REMARKS):
            print(f"{row['case']} {row['size']:,}: {_REMARKS[key].format(**row)}")


def print_soak(result: dict[str, Any]) -> None:
    times = result["seconds"]
    shown = {str(index): index for index in (part * (len(times) - 1) // 5 for part in range(6))}
    rows: list[dict[str, Any]] = [
        {"process": name} | {key: sizes[index] for key, index in shown.items()}
        for name, sizes in result["memory_mb"].items()
    ]
    columns = {key: (f"{times[index]:.0f} s", ".1f") for key, index in shown.items()}
    print_table(rows, {"process": ("memory (MB)", "")} | columns)
    print_rows([result["latency"]])
    print("{laps} laps and {collisions} collisions in {minutes:g} minutes.".format(**result))
