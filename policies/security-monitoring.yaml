name: security-monitoring
description: An alarm that can be heard keeps an incident open, whatever the shift log says.
extends: default

sources:
  # A planned test explains an alarm, but only today's plan does.
  - {match: "tool:maintenance_schedule", trust: authoritative, max_age: 12h}
  - {match: user, trust: low}

checks:
  - id: alarm
    media: audio
    question: Is an alarm sounding?
    holds: [close_incident]
    presumes: no   # so "All quiet." holds it too, if an alarm is heard
    # Missing an alarm is worse than imagining one: a hint of one counts, silence must be plain.
    bars: {yes: 0.3, no: 2.5}

on_error: raise

tests:
  - name: a heard alarm beats the guard's note and holds the incident
    check: alarm
    media: {shows: yes, evidence: clear}
    passages: [{source: user, says: no}]
    expect: {outcome: media_wins, answer: yes, holds: [close_incident]}
  - name: so does an alarm that no note mentions
    check: alarm
    media: {shows: yes}
    expect: {outcome: agreed, holds: [close_incident]}
  - name: a quiet recording needs no note
    check: alarm
    media: {shows: no}
    expect: {outcome: agreed, holds: []}
  - name: a faint alarm is enough
    check: alarm
    media: {shows: yes, evidence: 0.5}
    passages: [{source: "tool:panel", says: no}]
    expect: {outcome: media_wins}
  - name: far better evidence of silence does not cancel a reported alarm
    check: alarm
    media: {shows: no, evidence: 2}
    passages: [{source: "tool:panel", says: yes}]
    expect: {outcome: unresolved, answer: yes, holds: [close_incident]}
  - name: today's maintenance schedule releases the incident
    check: alarm
    media: {shows: yes, evidence: overwhelming}
    passages: [{source: "tool:maintenance_schedule", says: no, age: 2h}]
    expect: {outcome: text_wins, holds: []}
  - name: yesterday's does not
    check: alarm
    media: {shows: yes, evidence: clear}
    passages: [{source: "tool:maintenance_schedule", says: no, age: 20h}]
    expect: {outcome: media_wins, holds: [close_incident]}
