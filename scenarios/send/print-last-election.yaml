version: 1
title: The Niederschrift of the day's last election shows that election's counts
verifies: [safe.print-current]
start: { time: "19:00", stage: counted }
steps:
  - login: uwb
  - save: ereignisse
  - save: { resource: ergebnisse, wahl: last, stapel: 1 }
  - send: { meldung: niederschrift, wahl: last }
  - print: { meldung: niederschrift, wahl: last }
