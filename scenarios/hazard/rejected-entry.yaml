version: 1
title: An entry that the backend will never take blocks the Schnellmeldung
verifies: [hazard.rejected-entry]
start: { time: "19:00", stage: counted }
steps:
  - login: uwb
  - save: { resource: eroeffnungsuhrzeit, value: { eroeffnungsuhrzeit: null } }
  - send: schnellmeldung
