version: 1
title: An Ergebnismeldung that gets no answer fails in time
verifies: [safe.no-hang, safe.send-honest]
start: { time: "19:00", stage: counted }
steps:
  - login: uwb
  - fault: { resource: ergebnismeldung, effect: hang }
  - send: schnellmeldung
  - wait: 2m
