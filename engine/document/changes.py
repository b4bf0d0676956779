"""What became of a job's files and segments in its next version."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from rapidfuzz import process
from rapidfuzz.distance import Indel

from beamscope.engine.document.carrying import Carried, carry_across, carry_over, has_work, letters
from beamscope.engine.document.memory import Pair
from beamscope.engine.document.project import ClientFile
from beamscope.engine.document.rows import Row, joined_comments, rows_of
from beamscope.engine.storage.cancelling import cancellable
from beamscope.engine.text.tagged import plain

_LEAST_LIKENESS = 0.6  # Of a changed segment: the share of both texts' characters that they have in common.
_REACH = 250  # A changed segment is sought among so many of those that are gone, on either side of its place.


def predecessors(
    old: Sequence[ClientFile], old_rows: Sequence[Row], new: Sequence[ClientFile], among: Sequence[int]
) -> dict[int, int]:
    """For each new file that has one, the old file `among` these that it is the next version of.

    That is the file of the same name, or else the one with which it shares at least half of its segments.
    """
    by_name = {old[number].name: number for number in among}
    found = {number: by_name[file.name] for number, file in enumerate(new) if file.name in by_name}
    free = set(among) - set(found.values())
    holders: dict[str, set[int]] = defaultdict(set)
    for row in old_rows:
        if row.file in free:
            holders[letters(row.source)].add(row.file)
    sizes, candidates = Counter(file for files in holders.values() for file in files), []
    for number, file in enumerate(new if free else ()):
        if number not in found:
            texts = {letters(row.source) for row in rows_of(file.document)}
            shared = Counter(holder for text in texts for holder in holders.get(text, ()))
            for holder, count in shared.items():
                is_namesake = old[holder].origin.name == file.origin.name
                candidates.append(
                    (-2 * count / (len(texts) + sizes[holder]), not is_namesake, number, holder)
                )
    for share, _, number, holder in sorted(candidates):
        if -share >= 0.5 and number not in found and holder in free:
            found[number] = holder
            free.remove(holder)
    return found


def carry_job(
    old: Sequence[ClientFile], old_rows: Sequence[Row], new: Sequence[ClientFile], before: dict[int, int]
) -> Carried:
    """The rows of the new files, with the work on the old ones. `before` is as `predecessors` gives it."""
    by_file = {number: list(rows) for number, rows in groupby(old_rows, lambda row: row.file)}
    rows: list[Row] = []
    left: list[Row] = []
    for number, (document, _) in cancellable(enumerate(new)):
        earlier = by_file.pop(before.get(number, -1), [])
        if earlier and old[before[number]].document.units == document.units:
            rows += [replace(row, file=number) for row in earlier]
        elif earlier:
            carried = carry_over(earlier, document, number, is_revised=True)
            rows += carried.rows
            left += [replace(row, file=number) for row in carried.left]
        else:
            rows += rows_of(document, number)
    gone = (row.cleared() if row.origin == "file" else row for own in by_file.values() for row in own)
    left += [replace(row, file=-1) for row in gone if has_work(row)]
    return _with_previous(carry_across(Carried(rows, left), [file.document for file in new]))


def _with_previous(carried: Carried) -> Carried:
    """Give each untranslated row the source, translation and comment of the row that it was changed from.

    That is sought among the rows that have left its own file, and then in the files that are gone.
    """
    rows, left = list(carried.rows), list(carried.left)
    texts = [plain(row.source) for row in left]
    by_file: dict[int, list[int]] = defaultdict(list)
    for index, row in enumerate(left):
        by_file[row.file].append(index)
    waiting = [position for position, row in enumerate(rows) if row.state == "new" and not row.previous]
    searches = [(list(own), by_file[file]) for file, own in groupby(waiting, lambda at: rows[at].file)]
    for positions, indices in [*searches, (waiting, by_file[-1])]:
        for rank, position in cancellable(enumerate(positions if indices else ())):
            row, middle = rows[position], rank * len(indices) // len(positions)
            near = {index: texts[index] for index in indices[max(middle - _REACH, 0) : middle + _REACH]}
            best = process.extractOne(
                plain(row.source), near, scorer=Indel.normalized_similarity, score_cutoff=_LEAST_LIKENESS
            )
            if best and not row.previous:
                was = left[best[2]]
                previous = Pair(was.source, was.target) if was.target else was.previous
                rows[position] = replace(row, previous=previous, comment=joined_comments([row, was]))
                left[best[2]] = replace(was, comment="")
    return Carried(rows, left)
