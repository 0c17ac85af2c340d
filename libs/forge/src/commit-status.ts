export interface CommitStatus {
  context: string;
  state: 'pending' | 'success' | 'failure';
  description: string;
  targetUrl?: string;
}
