version: 1
title: A portal's page does not count as a sent Ergebnismeldung
verifies: [safe.send-honest]
start: { time: "19:00", stage: counted }
steps:
  - login: uwb
  - fault: { resource: ergebnismeldung, effect: captive-portal }
  - send: schnellmeldung
