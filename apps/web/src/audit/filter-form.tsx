import { Button, NativeSelect, TextInput } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import { api, unwrap } from '../api/client';
import { localTime, readFilters, withFamilies, type Filters } from './filters';

export function FilterForm({
  filters,
  onChange,
}: {
  filters: Filters;
  onChange: (filters: Filters) => void;
}) {
  const facets = useQuery({
    queryKey: ['audit-facets'],
    queryFn: () => unwrap(api.GET('/audit/facets')),
  }).data;
  // By value, so that the fields follow the address while the focus stays on the button.
  const key = JSON.stringify(filters);
  return (
    <form
      className="toolbar audit-filters"
      role="search"
      aria-label="Filter events"
      onSubmit={(event) => {
        event.preventDefault();
        onChange(readFilters(new FormData(event.currentTarget)));
      }}
    >
      <div key={key}>
        <TextInput
          size="xs"
          name="actor"
          label="Actor"
          placeholder="Anyone"
          defaultValue={filters.actor}
        />
        <Choice name="repo" label="Repository" start={filters.repo} options={facets?.repos ?? []} />
        <TextInput
          size="xs"
          name="project"
          label="Project"
          placeholder="Directory or name"
          defaultValue={filters.project}
        />
        <Choice
          name="action"
          label="Action"
          start={filters.action}
          options={withFamilies(facets?.actions ?? [])}
        />
        <TextInput
          size="xs"
          name="since"
          label="From"
          type="datetime-local"
          defaultValue={localTime(filters.since)}
        />
        <TextInput
          size="xs"
          name="until"
          label="Until"
          type="datetime-local"
          defaultValue={localTime(filters.until)}
        />
      </div>
      <p className="row">
        <Button size="xs" type="submit">
          Filter
        </Button>
        {key !== '{}' && (
          <Button size="xs" variant="default" onClick={() => onChange({})}>
            Clear
          </Button>
        )}
      </p>
    </form>
  );
}

function Choice({
  name,
  label,
  start = '',
  options,
}: {
  name: string;
  label: string;
  start?: string;
  options: string[];
}) {
  const [value, setValue] = useState(start);
  return (
    <NativeSelect
      size="xs"
      name={name}
      label={label}
      value={value}
      onChange={(event) => setValue(event.currentTarget.value)}
    >
      {[...new Set(['', ...options, start])].map((option) => (
        <option key={option} value={option}>
          {option || 'All'}
        </option>
      ))}
    </NativeSelect>
  );
}
