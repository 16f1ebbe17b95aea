"""A stand-in for OpenAI's Batch API, on loopback. `requests` are the direct ones, and `batched` those it ran."""

import json
import re
from urllib.parse import parse_qs, urlsplit

from chat_server import ChatServer, Response, completion, error


class BatchServer(ChatServer):
    """A batch runs at its first poll, and ends at the next as `ending`. `respond` may give None for an expired line."""

    ending = "completed"

    def __init__(self, *arguments, **options):
        super().__init__(*arguments, **options)
        self.files, self.batches, self.batched = {}, [], []

    def route(self, call):
        address = urlsplit(call.path)
        match call.method, *address.path.split("/")[2:]:
            case "POST", "files":
                assert re.search(rb'name="purpose"\s+batch', call.body)
                return Response(
                    200, {"id": self._keep(re.findall(rb'(?m)^\{"custom_id".*$', call.body)), "created_at": 5}
                )
            case "POST", "batches":
                self.batches.append(call.body | {"id": f"batch_{len(self.batches)}", "created_at": 5})
                return Response(200, self.batches[-1])
            case "GET", "batches":
                newest = self.batches[::-1]
                start = sum(i + 1 for i, b in enumerate(newest) if [b["id"]] == parse_qs(address.query).get("after"))
                return Response(200, {"data": newest[start : start + 1], "has_more": start + 1 < len(newest)})
            case "GET", "batches", name:
                batch = next((batch for batch in self.batches if batch["id"] == name), None)
                return Response(200, self._poll(batch)) if batch else error(404, "No such batch.")
            case "GET", "files", name, "content":
                return Response(200, b"\n".join(self.files[name]))
        return super().route(call)

    def _keep(self, lines):
        self.files[name := f"file-{len(self.files)}"] = lines
        return name

    def _poll(self, batch):
        if "status" in batch:
            batch["status"] = self.ending
        elif self.ending == "failed":
            batch |= {"status": "failed", "errors": {"data": [{"message": "Enqueued token limit reached."}]}}
        else:
            lines = [self._run(json.loads(line)) for line in reversed(self.files[batch["input_file_id"]])]
            for name, wanted in (("output_file_id", True), ("error_file_id", False)):
                kept = [json.dumps(line).encode() for good, line in lines if good == wanted]
                batch[name] = self._keep(kept) if kept else None
            batch["status"] = "in_progress"
        return batch

    def _run(self, line):
        self.batched.append(line["body"])
        result = self.respond(line["body"])
        if result is None:
            return False, {"custom_id": line["custom_id"], "response": None, "error": {"code": "batch_expired"}}
        result = result if isinstance(result, Response) else completion(result)
        response = {"status_code": result.status, "body": result.body}
        return result.status == 200, {"custom_id": line["custom_id"], "response": response, "error": None}
