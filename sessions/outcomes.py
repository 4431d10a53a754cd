"""Reading stored replies, and replacing the outcomes that were made of them."""

from collections.abc import Iterable, Iterator

from sessions.annotation import StampedTables

PAGE = 2000


class OutcomeTables(StampedTables):
    def of_run(self, run: int) -> Iterator[tuple[int, str, float | None, str]]:
        """Each settled request of a run, with its outcome, rating and raw reply. A page is held at a time."""
        last = 0
        while page := self.store.read(
            "SELECT requests.id, outcome, rating, raw FROM requests CROSS JOIN replies ON replies.id = reply "
            "WHERE requests.id > ? AND outcome IS NOT NULL AND EXISTS "
            "(SELECT 1 FROM answers INDEXED BY answers_by_request WHERE request = requests.id AND run = ?) "
            "ORDER BY requests.id LIMIT ?",
            [last, run, PAGE],
        ):
            yield from map(tuple, page)
            last = page[-1][0]

    def replace(self, outcomes: Iterable[tuple[str, float | None, int]]) -> None:
        """Give requests another outcome and rating. Their replies stay as they came."""
        with self.write() as db:
            db.executemany("UPDATE requests SET outcome = ?, rating = ? WHERE id = ?", outcomes)
