export function Avatar({ name }: { name: string }) {
  return <span className="avatar" aria-hidden data-initial={Array.from(name)[0]} />;
}

export function Person({ name }: { name: string }) {
  return (
    <span className="person">
      <Avatar name={name} />
      {name}
    </span>
  );
}
