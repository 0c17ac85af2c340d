export const REPO = '/repos/{owner}/{repo}';
