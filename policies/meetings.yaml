name: meetings
description: A current agenda outranks what the room sounded like; a stale one does not.
extends: default

sources:
  # Rooms echo and people talk over each other, but today's agenda was typed with care.
  - {match: "*agenda*", trust: authoritative, max_age: 1d}
  - {match: "*calendar*", trust: high, max_age: 7d}
  # Earlier summaries may be a model's own mistakes.
  - {match: assistant, trust: low}

gate:
  sources_disagree: newest   # a revised agenda replaces the first

retention:
  media: none                # people's voices are not kept, even for a conflict

tests:
  - name: today's agenda beats the recording
    media: {shows: Tuesday, evidence: overwhelming}
    passages: [{source: agenda, says: Thursday, age: 3h}]
    expect: {outcome: text_wins, answer: Thursday}
  - name: last month's agenda does not
    media: {shows: Tuesday, evidence: clear}
    passages: [{source: agenda, says: Thursday, age: 30d}]
    expect: {outcome: media_wins, answer: Tuesday}
  - name: nor does an undated one
    media: {shows: Tuesday, evidence: clear}
    passages: [{source: agenda, says: Thursday}]
    expect: {outcome: media_wins}
  - name: the revised agenda counts
    media: {shows: Tuesday}
    passages: [{source: agenda, says: Thursday, age: 5h}, {source: agenda, says: Friday, age: 1h}]
    expect: {outcome: text_wins, answer: Friday}
