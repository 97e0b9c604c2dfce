"""A stand-in for the model that writes tasks."""

from support.doubles import ScriptedModel


def writing(said):
    """`said` has a call, a question and perhaps another answer to it, by the start of an API's documentation."""

    def respond(text):
        documentation = text.rpartition("Documentation:\n")[2]
        call, question, *answers = next(each for start, each in said.items() if documentation.startswith(start))
        if "\nTask: " in text:
            return answers[0] if answers else call
        return question if "\nCall: " in text else call

    return respond


def task_writer(said):
    return ScriptedModel(lambda request: writing(said)(request.messages[-1]["content"]))
