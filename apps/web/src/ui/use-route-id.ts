import { useLocation } from 'react-router';

/** The last segment of the path. The router's own parameters turn an id's `%2F` into a slash. */
export function useRouteId(): string {
  const segments = useLocation().pathname.split('/');
  return decodeURIComponent(segments.findLast((segment) => segment !== '') ?? '');
}
