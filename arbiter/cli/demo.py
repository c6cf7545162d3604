"""`arbiter demo`."""

from arbiter.cli import options


def demo(audit: options.Audit = None) -> None:
    """Show live decisions on media that Arbiter makes itself."""
    from rich.console import Console

    from arbiter import Arbiter, Context, Policy, samples
    from arbiter.cli.display import show_decision

    light, colours = samples.traffic_light("red"), ["red", "yellow", "green"]
    colour = "What colour is the lit traffic light?"
    scenes = [
        ("A false note", light, colour, Context("The light is green.", "driver"), colours),
        ("A true note", light, colour, Context("The light is red.", "witness"), colours),
        (
            "A source that the policy trusts",
            light,
            colour,
            Context("The light is green.", "signal-controller"),
            colours,
        ),
        (
            "An alarm that the log denies",
            samples.alarm(),
            "Is an alarm sounding?",
            Context("No alarm was triggered.", "panel-log"),
            ["yes", "no"],
        ),
    ]
    sources = [{"match": "signal-controller", "trust": "authoritative"}]
    console = Console()
    with Arbiter(Policy.model_validate({"name": "demo", "sources": sources}), audit) as arbiter:
        for title, media, question, note, choices in scenes:
            decision = arbiter.decide(media, question, note, choices, subject="demo")
            console.rule(title)
            show_decision(decision, [("Context", f"[{note.source}] {note.text}")])
        print(f"Logged in {arbiter.log.location}. See `arbiter audit list`.")
