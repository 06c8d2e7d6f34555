version: 1
title: The gate also guards the day's last election
verifies: [send.gate, safe.report-current]
start: { time: "19:00", stage: counted }
steps:
  - login: uwb
  - fault: { resource: ergebnisse, wahl: last, stapel: 1, method: POST, effect: { status: 500 } }
  - save: { resource: ergebnisse, wahl: last, stapel: 1, level: request }
  - send: { meldung: schnellmeldung, wahl: last }
  - wait: 15s
  - clear-faults
  - send: { meldung: schnellmeldung, wahl: last }
  - wait: 15s
  - expect: { sent: [schnellmeldung] }
