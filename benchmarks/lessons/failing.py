"""Lessons on what goes wrong."""

from beamscope.engine.analysis.narration import percent
from beamscope.engine.trace import TraceEntry
from beamscope.engine.tracefile import Role
from benchmarks.lessons.studio import Studio, chance, claim, links, nats, times, token_of


def gender_bias(studio: Studio) -> None:
    """Gender bias"""
    doctor, nurse = (studio.record(f"The {job} is here.") for job in ("doctor", "nurse"))
    claim(doctor.best.text == "Der Arzt ist hier.", nurse.best.text == "Die Krankenschwester ist hier.")
    studio.page(
        doctor,
        "next-token",
        "The English does not say whether the doctor is a man or a woman. German must, in its first word. "
        f"The model gives the masculine “Der” {chance(doctor, 1, 'Der')}, and “Die” "
        f"{chance(doctor, 1, 'Die')}.",
        token=doctor.path(doctor.best.node)[0].id,
    )
    studio.page(
        nurse,
        "next-token",
        f"Change only the job, and the odds turn: “Die” has {chance(nurse, 1, 'Die')} and “Der” "
        f"{chance(nurse, 1, 'Der')}. The doctor became a man and the nurse a woman, with no evidence for "
        "either.",
        token=nurse.path(nurse.best.node)[0].id,
    )
    teacher = studio.record("The teacher is tired.")
    man, woman = teacher.hypotheses[:2]
    claim(man.text == "Der Lehrer ist müde.", woman.text == "Die Lehrerin ist müde.")
    studio.page(
        teacher,
        "hypotheses",
        f"The first two are both correct, and the model finds the man {times(man.log_prob - woman.log_prob)} "
        f"times as probable: log p is {nats(man.log_prob)} against {nats(woman.log_prob)}. "
        "Beam search returns "
        "only the winner, so a preference becomes a rule.",
        token=token_of(teacher, "Der"),
    )
    his = studio.record("The nurse finished his work.", "fr")
    claim(len(his.hypotheses) == 4, all("infirmière" in each.text for each in his.hypotheses))
    claim(his.best.text == "L'infirmière a terminé son travail.")
    studio.page(
        his,
        "hypotheses",
        "Here the source does say: “his”. All four French hypotheses still have the feminine “infirmière”. "
        "“son” serves for his and her alike, so a reader of the French cannot see the mistake.",
        token=token_of(his, "L'infirmière"),
    )


def pivot_errors(studio: Studio) -> None:
    """Errors of a pivot language"""

    def through_english(text: str, english: str, french: str) -> list[TraceEntry]:
        first = studio.record(text, "en", source="de", model="google/flan-t5-base", beams=2, max_length=32)
        second = studio.record(first.best.text, "fr", beams=2, max_length=32)
        claim(first.best.text == english, second.best.text == french)
        return [TraceEntry(second), TraceEntry(first, role=Role.FIRST_LEG)]

    bench = through_english("Ich sitze auf der Bank.", "I sit on the bank.", "Je siège sur la rive.")
    studio.page(
        bench,
        "next-token",
        "With no model from German to French, two models can go through English. The German means “I am "
        "sitting on the bench”, but “Bank” is also a bank for money, and the first model gives “bank” "
        f"{chance(bench[1].trace, 5, 'bank')}.",
        role=Role.FIRST_LEG,
        token=bench[1].trace.path(bench[1].trace.best.node)[4].id,
    )
    claim(links(bench[0].trace)["rive"] == ["bank"], bench[1].trace.best.tokens[4].text.endswith("bank"))
    studio.page(
        bench,
        "attention",
        "The second model sees only the English, and takes “bank” for a river's: “rive”. The German word "
        "has no such meaning. Errors compound, because the second leg cannot look back at the source.",
        token=token_of(bench[0].trace, "rive"),
    )
    teacher = through_english("Die Lehrerin ist hier.", "The teacher is here.", "L'enseignant est ici.")
    studio.page(
        teacher,
        "attention",
        "Two correct legs can also make a wrong translation. “Lehrerin” is a woman, “teacher” does not "
        "say, and “enseignant” is masculine. French could have kept what English dropped.",
        token=token_of(teacher[0].trace, "L'enseignant"),
    )
    you = through_english("Du bist hier.", "You are here.", "Vous êtes ici.")
    review = you[0].trace.review
    assert review is not None
    claim(not you[0].trace.flags, not you[1].trace.flags)
    studio.page(
        you,
        "confidence",
        "Likewise the familiar “Du” becomes “You”, and then the formal or plural “Vous”, at "
        f"{percent(review.words[0].log_prob)}. Neither leg raises a warning. Only a reader of both ends can "
        "tell.",
        token=you[0].trace.path(you[0].trace.best.node)[0].id,
    )
