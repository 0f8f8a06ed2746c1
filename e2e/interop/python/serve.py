"""Answers library.ts: each line in is a function's name and arguments, and each line out its result or error."""

import json
import sys
import traceback


def serve(*functions):
    by_name = {function.__name__: function for function in functions}
    answers, sys.stdout = sys.stdout, sys.stderr
    for line in sys.stdin.buffer:
        name, *arguments = json.loads(line)
        try:
            answer = json.dumps({"result": by_name[name](*arguments)}, allow_nan=False)
        except Exception:
            answer = json.dumps({"error": traceback.format_exc()})
        print(answer, file=answers, flush=True)
