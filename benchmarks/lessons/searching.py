"""Lessons on search."""

import math

from beamscope.engine.analysis.narration import percent
from beamscope.engine.analysis.race import Race
from beamscope.engine.analysis.units import Branch
from beamscope.engine.events import Fate, Stop
from benchmarks.lessons.studio import Studio, chance, claim, nats, node, times, token_of


def greedy_and_beam(studio: Studio) -> None:
    """Greedy against beam search"""
    text = "Please take a seat."
    greedy, beam = studio.record(text, strategy="greedy"), studio.record(text, beams=2)
    claim(greedy.best.text == "Bitte nehmen Sie einen Sitz.", beam.best.text == "Bitte nehmen Sie Platz.")
    studio.page(
        greedy,
        "tree",
        "Greedy search takes the most probable token at every step, and never looks back. Here it ends in "
        "“einen Sitz”, word for word from the English. A German would say “Bitte nehmen Sie Platz.”",
        token=token_of(greedy, "einen"),
    )
    claim([each.piece.data for each in greedy.steps[3].nodes[:2]] == [b" einen", b" Platz"])
    studio.page(
        greedy,
        "next-token",
        f"It went wrong at step 4, and only just: “einen” had {chance(greedy, 4, 'einen')} and “Platz” "
        f"{chance(greedy, 4, 'Platz')}. Greedy search keeps one hypothesis, so “Platz” was gone for good.",
        step=4,
    )
    claim(node(beam, 4, "einen").fate is Fate.KEPT, node(beam, 4, "Platz").fate is Fate.KEPT)
    studio.page(
        beam,
        "tree",
        "Beam search of width 2 keeps the two best hypotheses at each step. At step 4 it need not choose: "
        "“einen” leads, and “Platz” stays in the beam. Under each kept token is the log-probability so far.",
        step=4,
        detail="tokens",
    )
    stop, seat = node(beam, 5, "."), node(beam, 5, "Sitz")
    claim(stop.parent == node(beam, 4, "Platz").id, beam.steps[4].nodes[0] == stop)
    claim(seat.parent == node(beam, 4, "einen").id, beam.steps[4].nodes[1] == seat)
    studio.page(
        beam,
        "tree",
        f"One step later the order changes. The full stop is so probable after “Platz” that it falls only to "
        f"{nats(stop.score)}, while “Sitz” after “einen” falls to {nats(seat.score)}. "
        "The runner-up takes the lead.",
        step=5,
        detail="tokens",
    )
    claim(beam.hypotheses[1].text == greedy.best.text, beam.best.log_prob > greedy.best.log_prob)
    studio.page(
        beam,
        "hypotheses",
        f"The same model finds the idiom {times(beam.best.log_prob - greedy.best.log_prob)} times as "
        f"probable as the greedy output: log p is {nats(beam.best.log_prob)} against "
        f"{nats(greedy.best.log_prob)}. So that was a search error: the model knew better, and the search "
        "missed it.",
    )
    _at_real_length(studio)


def _at_real_length(studio: Studio) -> None:
    text = (
        "Heavy rain caused floods in several towns on Sunday night, and hundreds of families had to leave "
        "their homes while firefighters tried to protect the old bridge."
    )
    greedy, beam = studio.record(text, strategy="greedy"), studio.record(text, beams=4)
    claim(
        greedy.best.text.startswith("Am Sonntagabend hat es in mehreren Städten schwere Regenfälle gegeben,")
    )
    claim("Überschwemmungen" not in greedy.best.text, "flut" not in greedy.best.text.lower())
    studio.page(
        greedy,
        "tree",
        "In a long sentence, one early choice can cost the meaning. Greedy search takes “hat”, goes on to "
        "say that there was heavy rain, and loses the floods.",
        token=token_of(greedy, "hat"),
    )
    race, winner = Race(beam, len(beam.steps)), beam.path(beam.best.node)
    lost, comeback = race.greedy_path(winner), race.overtakings(winner)[0]
    claim(lost.parting == 3, Branch(beam, lost.nodes[-1].id).text == "Am Sonntagabend hat")
    claim(comeback.node.piece.data == b" schwer", winner[3].score < lost.nodes[3].score)
    claim(beam.best.text.startswith("Am Sonntagabend führten schwere"), "Überschwemmungen" in beam.best.text)
    studio.page(
        beam,
        "race",
        "Each line is a hypothesis in a beam of 4. With “führten” the winner falls behind the dashed greedy "
        "path, but stays in the beam. It leads from “schwere”, and keeps the floods: “Überschwemmungen”.",
        token=comeback.node.id,
    )
    studio.page(
        beam,
        "tree",
        "The map of the same search has the winner as text, and its rivals below. At “schwere” it overtakes "
        f"from {comeback.deficit:.2f} nats behind. Press F6 to visit the key moments.",
        token=comeback.node.id,
    )


def length_penalty(studio: Studio) -> None:
    """The length penalty"""
    none, usual, strong = (studio.record("Thank you very much.", "fr", length_penalty=a) for a in (0, 1, 2))
    short, long = none.best, usual.best
    claim(short.text == "Merci beaucoup.", long.text == "Je vous remercie beaucoup.")
    claim(
        len(short.tokens) == min(len(each.tokens) for each in none.hypotheses), short.score == short.log_prob
    )
    studio.page(
        none,
        "hypotheses",
        "Every token multiplies the probability by less than 1, so short outputs have a head start. With a "
        "length penalty of 0 the score is the plain log-probability, and the shortest of these four wins.",
    )
    second = usual.hypotheses[1]
    claim(second.text == short.text, long.log_prob < second.log_prob)
    studio.page(
        usual,
        "hypotheses",
        f"A penalty of 1 divides by the length: {nats(long.log_prob)} ÷ {len(long.tokens)} = "
        f"{nats(long.score, 3)} beats {nats(second.log_prob)} ÷ {len(second.tokens)} = "
        f"{nats(second.score, 3)}. The model and its probabilities are the same, and the less probable "
        "sentence now wins.",
    )
    claim(len(strong.hypotheses) == 4, strong.hypotheses[-1].text == short.text)
    claim(max(strong.hypotheses, key=lambda each: each.log_prob).text == short.text)
    studio.page(
        strong,
        "hypotheses",
        "A penalty of 2 divides by the length squared. “Merci beaucoup.” is still the most probable of the "
        "four, and comes last. Despite its name, a higher penalty favours longer output.",
    )


def top_k_and_nucleus(studio: Studio) -> None:
    """Top-k and nucleus sampling"""
    text = "The film was wonderful."
    free = studio.record(text, strategy="sample", seed=21)
    top = studio.record(text, strategy="top-k", top_k=5, seed=1)
    nucleus = studio.record(text, strategy="nucleus", top_p=0.9, seed=1)
    claim(free.steps[0].expansions[0].remaining_mass > 0.25)
    rare = free.path(free.best.node)[0]
    claim(percent(rare.log_prob) == "<0.1%", free.best.text == "Denn das Spiel war sehr schön.")
    studio.page(
        free,
        "next-token",
        "Random sampling draws from the whole vocabulary. Each rare token is unlikely, but together they "
        "hold over a quarter: see “all others”. This run began with “Denn”, at under "
        "0.1%, and the film became a game.",
        token=rare.id,
    )
    first, second = (step.expansions[0] for step in top.steps[:2])
    claim(first.allowed == second.allowed == 5, second.candidates[0].piece.data == b" Film")
    studio.page(
        top,
        "next-token",
        "Top-k sampling cuts off that tail. With k = 5, the five most probable tokens share all the "
        "probability, and no other can be drawn.",
        step=1,
    )
    studio.page(
        top,
        "next-token",
        f"But k is fixed. After “Der”, the model gives “Film” {chance(top, 2, 'Film')}, and top-k still "
        "leaves four poor tokens in the draw.",
        step=2,
    )
    wide, narrow = (step.expansions[0].allowed or 0 for step in nucleus.steps[:2])
    claim(narrow == 1, wide > 5, nucleus.best.text.startswith("Der Film"))
    studio.page(
        nucleus,
        "next-token",
        "Nucleus sampling keeps the fewest tokens whose probabilities reach p, here 0.9. At the same step "
        "that is one token, so nothing can go wrong.",
        step=2,
    )
    studio.page(
        nucleus,
        "next-token",
        f"Where the model is unsure, the nucleus grows. At the first step it takes {wide} tokens to reach "
        "0.9, so here nucleus sampling is bolder than top-k with k = 5.",
        step=1,
    )


def temperature(studio: Studio) -> None:
    """Temperature"""
    cold, hot = (
        studio.record("The film was wonderful.", strategy="sample", temperature=t, seed=1, max_length=12)
        for t in (0.5, 1.5)
    )
    sharp, flat = (trace.steps[0].expansions[0].candidates[0] for trace in (cold, hot))
    claim(sharp.piece.data == flat.piece.data == b" Der", cold.best.text == "Der Film war wunderbar.")
    claim(flat.filtered_log_prob < flat.log_prob < sharp.filtered_log_prob)
    studio.page(
        cold,
        "next-token",
        "The logits are divided by the temperature before each draw. At 0.5 the distribution sharpens: "
        f"“Der” goes from {percent(sharp.log_prob)} to {percent(sharp.filtered_log_prob)}. Near 0, sampling "
        "becomes greedy search.",
        step=1,
    )
    drawn = hot.path(hot.best.node)
    claim(percent(drawn[0].log_prob) == "<0.1%")
    studio.page(
        hot,
        "next-token",
        f"At 1.5 it flattens: “Der” falls to {percent(flat.filtered_log_prob)}, and the same seed now draws "
        "from the tail.",
        step=1,
    )
    rare = sum(each.log_prob < math.log(0.01) for each in drawn)
    claim(2 * rare > len(drawn), "Film" not in hot.best.text)
    studio.page(
        hot,
        "confidence",
        f"Each draw becomes the context of the next, and nothing is taken back. The model gave {rare} of "
        f"these {len(drawn)} tokens under 1%, and the result is no longer a translation.",
        subwords=True,
    )


def empty_optimum(studio: Studio) -> None:
    """The empty optimum"""
    text, model = "Yesterday the children found an old map.", "google/flan-t5-small"
    beam = studio.record(text, model=model, max_length=32)
    exact = studio.record(text, model=model, strategy="exact", max_length=32)
    assert exact.finished is not None
    claim(beam.best.text == "Heute hat die Kinder ein neues Map gefunden.")
    likeliest = max(beam.hypotheses, key=lambda each: each.log_prob)
    studio.page(
        beam,
        "hypotheses",
        "Beam search tries few hypotheses, and promises no optimum. The most probable of this small model's "
        f"attempts has log p = {nats(likeliest.log_prob)}. Can any output do better?",
        hypothesis=likeliest.node,
    )
    claim(exact.best.text == "", exact.finished.stop is Stop.PROVEN, exact.best.log_prob > likeliest.log_prob)
    studio.page(
        exact,
        "hypotheses",
        f"Exact search tries every path that could still win. After {len(exact.steps)} nodes it has proof: "
        f"the most probable translation is the empty text. Its log p of {nats(exact.best.log_prob)} makes it "
        f"{times(exact.best.log_prob - likeliest.log_prob)} times as probable as the "
        f"{nats(likeliest.log_prob)} "
        "of the page before.",
    )
    (end,) = exact.path(exact.best.node)
    studio.page(
        exact,
        "next-token",
        f"Ending at once has only {percent(end.log_prob)}. But a sentence pays for every token, and ends up "
        "lower.",
        token=end.id,
    )
    claim(all(each.piece.kind != "end" or each.fate is Fate.PRUNED for each in beam.steps[0].nodes))
    studio.page(
        beam,
        "tree",
        "Beam search never kept it: at step 1, ending at once was not among the best four tokens. "
        "Here a search error "
        "hides a model error: a better search would translate worse.",
        token=beam.path(beam.best.node)[0].id,
    )
