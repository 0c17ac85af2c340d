import {
  ActionIcon,
  Menu,
  UnstyledButton,
  useComputedColorScheme,
  useMantineColorScheme,
} from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import { ChevronDown, LogOut, Moon, Sun, UserRound } from 'lucide-react';
import { Link, NavLink } from 'react-router';
import { api, consoleUrl, unwrap } from '../api/client';
import { useMay } from '../api/session';
import { Avatar } from '../ui/person';
import logo from './logo.svg';

export function Header({ name }: { name: string }) {
  const mayRead = useMay('read');
  const mayAudit = useMay('audit');
  return (
    <div className="top-bar">
      <Link to="/" className="brand">
        <img src={logo} alt="" width={26} height={26} /> Planlock
      </Link>
      <nav aria-label="Main">
        {mayRead && (
          <>
            <NavLink to="/" end>
              Inbox
            </NavLink>
            <NavLink to="/projects">Projects</NavLink>
            <NavLink to="/drift">Drift</NavLink>
            <NavLink to="/locks">Locks</NavLink>
            <NavLink to="/workers">Workers</NavLink>
          </>
        )}
        {mayAudit && <NavLink to="/audit">Audit</NavLink>}
      </nav>
      <div className="row top-bar-end">
        <ThemeSwitch />
        <UserMenu name={name} />
      </div>
    </div>
  );
}

function ThemeSwitch() {
  // Without `keepTransitions`, Mantine writes a <style> for the moment of the switch.
  const { setColorScheme } = useMantineColorScheme({ keepTransitions: true });
  const other = useComputedColorScheme() === 'dark' ? 'light' : 'dark';
  return (
    <ActionIcon
      variant="subtle"
      color="gray"
      size="lg"
      aria-label={`Switch to the ${other} theme`}
      onClick={() => setColorScheme(other)}
    >
      {other === 'dark' ? <Moon size={17} /> : <Sun size={17} />}
    </ActionIcon>
  );
}

function UserMenu({ name }: { name: string }) {
  const signOut = useMutation({
    mutationFn: () => unwrap(api.DELETE('/session')),
    // A page load, so that nothing of this user stays in memory.
    onSuccess: () => location.assign(consoleUrl('')),
  });
  return (
    <Menu
      position="bottom-end"
      shadow="md"
      width={200}
      withinPortal={false}
      withInitialFocusPlaceholder={false}
    >
      <Menu.Target>
        <UnstyledButton className="user-button" aria-label={`Signed in as ${name}`}>
          <Avatar name={name} /> <span>{name}</span> <ChevronDown size={14} />
        </UnstyledButton>
      </Menu.Target>
      <Menu.Dropdown>
        <Menu.Item component={Link} to="/account" leftSection={<UserRound size={15} />}>
          Account
        </Menu.Item>
        <Menu.Item
          closeMenuOnClick={false}
          leftSection={<LogOut size={15} />}
          onClick={() => signOut.mutate()}
        >
          {signOut.isError ? 'Sign out failed: try again' : 'Sign out'}
        </Menu.Item>
      </Menu.Dropdown>
    </Menu>
  );
}
