"""The part of `Client` that manages assistants."""

from arena.calls import Calls, each
from arena.messages import from_message
from arena.v1 import assistants_pb2 as pb
from arena.values import Assistant


class AssistantCalls(Calls):
    def add_assistant(self, name: str) -> Assistant:
        """A new assistant, or a revoked one, with a new token that can't be read again."""
        answer = self._call(self._assistants.CreateAssistant, pb.CreateAssistantRequest, name=name)
        return from_message(Assistant, answer.assistant)

    def assistants(self) -> list[Assistant]:
        """By name, revoked ones included."""
        answer = self._call(self._assistants.ListAssistants, pb.ListAssistantsRequest)
        return each(Assistant, answer.assistants)

    def revoke_assistant(self, name: str) -> Assistant:
        """Ends an assistant's token and its sessions."""
        answer = self._call(self._assistants.RevokeAssistant, pb.RevokeAssistantRequest, name=name)
        return from_message(Assistant, answer.assistant)
