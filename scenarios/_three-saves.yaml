# Three resources in an order that is neither that of their URLs nor its reverse.
- save: { resource: eroeffnungsuhrzeit, level: request }
- save: { resource: urnenwahlvorbereitung, level: request }
- save: { resource: ereignisse, level: request }
