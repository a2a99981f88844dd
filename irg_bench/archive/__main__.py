"""Prints the JSON Schema: python -m irg_bench.archive > docs/archive.schema.json"""

import json

from irg_bench.archive.format import json_schema

print(json.dumps(json_schema(), indent=2))
