import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { api, unwrap } from '../api/client';
import type { Graph } from '../api/types';
import { number, plural } from '../text/format';
import { Empty } from '../ui/card';
import { Loaded } from '../ui/loaded';
import { Notice } from '../ui/notice';
import { SearchInput } from '../ui/search-input';
import { ChangeSign } from '../ui/tag';
import { useSearch } from '../ui/use-search';
import './graph.css';

export function Dependencies({ planId: id }: { planId: string }) {
  const { text, setText, search: around } = useSearch();
  const query = useQuery({
    queryKey: ['graph', id, around],
    queryFn: () =>
      unwrap(api.GET('/plans/{id}/graph', { params: { path: { id }, query: { around } } })),
    placeholderData: keepPreviousData,
    refetchOnWindowFocus: false,
  });
  return (
    <Loaded query={query} what="the dependencies">
      {({ graph }) => {
        if (!graph) return <Empty>No dependencies were recorded for this plan.</Empty>;
        if (graph.linked === 0)
          return <Empty>None of the changed resources depends on another.</Empty>;
        return (
          <div aria-busy={query.isPlaceholderData}>
            <div className="toolbar row">
              <SearchInput label="Draw around a resource" value={text} onChange={setText} />
              <p className="muted small">
                An arrow leads to what depends on it.
                {graph.unlinked > 0 &&
                  ` Left out: ${plural(graph.unlinked, 'changed resource')} with no link to another.`}
              </p>
            </div>
            {graph.nodes.length > 0 ? (
              <Part graph={graph} />
            ) : (
              <Empty>No linked resource matches.</Empty>
            )}
          </div>
        );
      }}
    </Loaded>
  );
}

function Part({ graph }: { graph: Graph }) {
  const { nodes, edges, linked, totalEdges, limit } = graph;
  // The layout library is fetched only now; as a query, a failed fetch is shown where it belongs.
  const code = useQuery({
    queryKey: ['drawing'],
    queryFn: () => import('./drawing'),
    staleTime: 'static',
    structuralSharing: false,
  });
  return (
    <>
      {edges.length < totalEdges && (
        <div className="padded">
          <Notice tone="info" title="This is a part of the graph">
            It has {number(nodes.length)} of {plural(linked, 'resource')} and {number(edges.length)}{' '}
            of {plural(totalEdges, 'link')}. At most {limit.nodes} resources and {limit.edges} links
            are drawn, destroys and replacements first.
          </Notice>
        </div>
      )}
      <Loaded query={code} what="the drawing">
        {({ Drawing }) => <Drawing graph={graph} />}
      </Loaded>
      <details className="graph-list ruled">
        <summary className="muted small">As a list</summary>
        <ul aria-label="Dependencies">
          {nodes.map(({ address, actions }) => {
            const needed = edges.filter(({ from }) => from === address).map(({ to }) => to);
            return (
              <li key={address}>
                {actions.map((action) => (
                  <ChangeSign key={action} action={action} />
                ))}{' '}
                <strong className="mono">{address}</strong>
                {needed.length > 0 && (
                  <>
                    <span className="muted"> depends on </span>
                    <span className="mono">{needed.join(', ')}</span>
                  </>
                )}
              </li>
            );
          })}
        </ul>
      </details>
    </>
  );
}
