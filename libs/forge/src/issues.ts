export interface Issue {
  number: number;
  url: string;
  body: string;
}

export interface IssueText {
  title: string;
  body: string;
}

/** The bot's own issues. It fails as the methods of `Forge` do. */
export interface Issues {
  /** Those that the bot opened and that are still open, without pulls. */
  listOpen(repo: string): Promise<Issue[]>;
  open(repo: string, text: IssueText): Promise<Issue>;
  /** Safe to repeat. */
  edit(repo: string, number: number, text: IssueText, options?: { close: boolean }): Promise<void>;
}
