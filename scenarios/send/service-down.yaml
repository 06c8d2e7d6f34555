version: 1
title: Counts that a failing service did not take go out before the Ergebnismeldung
verifies: [write.masked, write.dirty, safe.report-current]
also-tests: [send.gate]
start: { time: "18:30", stage: closed }
cases:
  - { name: uwb, user: uwb }
  - { name: bwb, user: bwb }
steps:
  - login: $user
  - fault: { service: ergebnismeldung, effect: { gateway: 503 } } # the heartbeat still works
  - enter-results: 1
  - clear-faults
  - send: schnellmeldung
  - wait: 15s
  - expect: { sent: [schnellmeldung] }
