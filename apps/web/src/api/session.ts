import { useQuery } from '@tanstack/react-query';
import { api, unwrap } from './client';
import { SESSION_KEY } from './query-client';
import type { Permission } from './types';

export function useSession() {
  return useQuery({
    queryKey: SESSION_KEY,
    queryFn: () => unwrap(api.GET('/session')),
    refetchOnMount: false,
  });
}

export function useMay(permission: Permission): boolean {
  return useSession().data?.user?.permissions.includes(permission) ?? false;
}
