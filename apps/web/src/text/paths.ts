const below = (parent: string) => (id: string) => `/${parent}/${encodeURIComponent(id)}`;

export const pullPath = below('pulls');
export const planPath = below('plans');
export const runPath = below('runs');
export const hookRunPath = below('hooks');
export const projectPath = below('projects');
export const driftPath = below('drift/projects');
export const fixPath = below('drift/fixes');
export const applyStoryPath = below('audit/applies');

/** Null for any address that is not plain http(s), such as `javascript:`. */
export function webUrl(address: string): string | null {
  return /^https?:\/\//i.test(address) && URL.canParse(address) ? address : null;
}
