version: 1
title: The Niederschrift shows a corrected count, sent or not
verifies: [safe.print-current]
start: { time: "19:00", stage: counted }
steps:
  - login: uwb
  - save: ereignisse
  - save: { resource: ergebnisse, stapel: 1 }
  - send: niederschrift
  - print: niederschrift
  - fault: { resource: ergebnisse, method: POST, effect: { status: 500 } }
  - save: { resource: ergebnisse, stapel: 1 }
  - save: { resource: ergebnisse, stapel: 2 }
  - send: niederschrift
  - print: niederschrift
