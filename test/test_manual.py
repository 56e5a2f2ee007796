"""The generated pages."""

import importlib
import re
from pathlib import Path

import pytest
import rclpy
from conftest import robot_parameters

from ocular_safety.ros.lifecycle import FilterLifecycle

DOCS = Path(__file__).parents[1] / "docs"


@pytest.mark.parametrize(("page", "folder"), [("parameters", "parameters"), ("topics", "stack")])
def test_a_generated_page_is_up_to_date(page, folder):
    generator = f"ocular_safety.{folder}.manual"
    text = (DOCS / f"{page}.md").read_text(encoding="utf-8")
    assert text == importlib.import_module(generator).manual(), (
        f"run: python -m {generator} > docs/{page}.md"
    )


def test_the_page_of_topics_has_all_that_a_live_filter_publishes():
    rclpy.init(args=[])
    try:
        named = {name: name for name in ("state_topic", "cmd_vel_out_topic")}
        node = FilterLifecycle(robot_parameters(autostart=False, **named))
        topics = {publisher.topic_name.lstrip("/") for publisher in node.publishers}
        node.host.close()
        node.destroy_node()
    finally:
        rclpy.shutdown()
    listed = re.findall(r"^\| `/?([^`]+)`", (DOCS / "topics.md").read_text("utf-8"), re.MULTILINE)
    assert topics - set(listed) == {"parameter_events"}
