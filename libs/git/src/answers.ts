import { LRUCache } from 'lru-cache';

/** The latest answers to a question about commits, which never change. A failure is not kept. */
export class Answers<T> {
  private readonly recent: LRUCache<string, Promise<T>>;

  constructor(max: number) {
    this.recent = new LRUCache({ max });
  }

  of(question: string[], ask: () => Promise<T>): Promise<T> {
    const key = question.join('\0');
    const known = this.recent.get(key);
    if (known) return known;
    const answer = ask();
    this.recent.set(key, answer);
    answer.catch(() => this.recent.delete(key));
    return answer;
  }
}
