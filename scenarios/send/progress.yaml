version: 1
title: The sync before sending shows its progress
verifies: [send.progress, send.gate]
start: { time: "19:00", stage: counted }
cases:
  - { name: schnellmeldung, meldung: schnellmeldung }
  - { name: niederschrift, meldung: niederschrift }
steps:
  - login: uwb
  - fault: { resource: ergebnisse, method: POST, effect: { status: 500 } }
  - save: { resource: ergebnisse, stapel: 1, level: request }
  - save: { resource: ergebnisse, stapel: 2, level: request }
  - wait: 2m 7s # a client that retries by itself has slowed down by now
  - clear-faults
  - fault: { resource: ergebnisse, method: POST, effect: { delay: 4s } }
  - send: $meldung
  - wait: 15s
  - expect: { sent: [$meldung], hides: [sync-progress] }
