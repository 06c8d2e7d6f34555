version: 1
title: Nothing is reported while a count is unsent, and it is once the count has gone
verifies: [send.gate, safe.report-current, safe.send-honest]
start: { time: "19:00", stage: counted }
cases:
  - { name: schnellmeldung, meldung: schnellmeldung }
  - { name: niederschrift, meldung: niederschrift }
steps:
  - login: uwb
  - fault: { resource: ergebnisse, stapel: 2, method: POST, effect: { status: 500 } }
  - save: { resource: ergebnisse, stapel: 2, level: request }
  - send: $meldung
  - wait: 15s
  - clear-faults
  - send: $meldung
  - wait: 15s
  - expect: { sent: [$meldung] }
