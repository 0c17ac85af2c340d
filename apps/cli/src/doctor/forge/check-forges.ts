import { hostOf } from '#config/forge-host';
import { whereToGive } from '#config/forge-secret-flags';
import { resolvePossiblePolicies } from '#config/resolve';
import type { ForgeSettings, ServerSettings } from '#config/settings';
import { createForge } from '#forge/create-forge';
import { createInspector } from '#forge/create-inspector';
import { ForgeRefusedError, TokenRejectedError, type Forge } from '#forge/forge';
import type { ForgeInspector, Hook } from '#forge/inspector';
import { failure, ok, splitRemedy } from '../finding.js';
import type { CheckName, Finding, Verdict } from '../finding.js';
import type { Records } from '../records.js';
import { CannotCheck, runCheck, verdictOfError } from '../run-check.js';
import { judgeAccess, judgeAccount } from './judge-access.js';
import { judgeBranch } from './judge-branch.js';
import { isOurHook, judgeDeliveries, judgeHooks } from './judge-webhook.js';
import { needsOf, teamsOf } from './needs.js';

const REQUEST_TIMEOUT_MS = 15_000;

/** For `catch`: the forge's refusal is itself the finding. */
function asFailure(remedy: string): (error: unknown) => Verdict[] {
  return (error) => {
    if (!(error instanceof ForgeRefusedError || error instanceof TokenRejectedError)) throw error;
    return [failure(...splitRemedy(error.message, remedy))];
  };
}

/** One forge's checks, one after another, because forges limit concurrent requests. */
class ForgeChecks {
  private readonly forge: Forge;
  private readonly inspector: ForgeInspector;
  private isUsable = false;

  constructor(
    private readonly settings: ServerSettings,
    private readonly account: ForgeSettings,
    private readonly records: Records,
    private readonly timeoutMs: number,
  ) {
    this.forge = createForge(account, REQUEST_TIMEOUT_MS);
    this.inspector = createInspector(account, REQUEST_TIMEOUT_MS);
  }

  async run(repoIds: string[]): Promise<Finding[]> {
    const remedyIfDown = "Check the forge's address, and that this machine can reach it.";
    const { timeoutMs, forge } = this;
    const findings = await runCheck(
      { check: 'token', subject: forge.host, timeoutMs, remedyIfDown },
      () =>
        this.checkToken(repoIds)
          .catch((error: unknown) => this.explainRejection(error))
          .catch(asFailure(remedyIfDown)),
    );
    for (const id of repoIds) findings.push(...(await this.checkRepository(id)));
    return findings;
  }

  private async checkToken(repoIds: string[]): Promise<Verdict[]> {
    const facts = await this.inspector.readAccount(needsOf(this.settings, repoIds));
    this.isUsable = true;
    return judgeAccount(facts, this.account, Date.now());
  }

  /** An App's rejection names its own flags. */
  private explainRejection(error: unknown): Verdict[] {
    const { account } = this;
    if (!(error instanceof TokenRejectedError) || account.app) throw error;
    const [cause] = splitRemedy(error.message, '');
    const remedy = `Make a token as ${account.user}, and give it in ${whereToGive(account, 'token')}.`;
    return [failure(cause, remedy)];
  }

  private async checkRepository(id: string): Promise<Finding[]> {
    const { settings, inspector, timeoutMs, forge } = this;
    const { publicUrl, statusName } = settings;
    const repo = id.slice(forge.host.length + 1);
    const needs = needsOf(settings, [id]);
    const run = (check: CheckName, work: () => Promise<Verdict[]>) =>
      runCheck({ check, subject: id, timeoutMs }, work);
    const arrivals = this.records.read((data) => data.listArrivals(forge.host, repo));
    const knownArrivals = arrivals.catch(() => null);
    const isOurs = (url: string) => isOurHook(url, publicUrl);
    let branch: string | undefined;
    let hooks: Hook[] = [];
    const visibleBranch = () => {
      if (branch === undefined) throw new CannotCheck('The bot could not read the repository.');
      return branch;
    };

    const checkAccess = async () => {
      if (!this.isUsable) throw new CannotCheck('The check of the token has to succeed first.');
      const facts = await inspector.readAccess(repo, needs);
      branch = facts.defaultBranch;
      return judgeAccess(facts);
    };
    const checkHooks = async () => {
      visibleBranch();
      const facts = await inspector.readHooks(repo, isOurs);
      hooks = facts.hooks.filter(({ url }) => isOurs(url));
      const context = { publicUrl, arrivals: (await knownArrivals) ?? [], now: Date.now() };
      return judgeHooks(facts, context);
    };
    const checkDeliveries = async () => {
      const isListed = hooks.some(({ isActive, deliveries }) => isActive && deliveries?.length);
      return [judgeDeliveries(hooks, await (isListed ? knownArrivals : arrivals), Date.now())];
    };
    const checkBranch = async () =>
      judgeBranch(await inspector.readBranch(repo, visibleBranch(), `${statusName}/apply`), {
        branch: visibleBranch(),
        statusName,
        needs,
        checksPolicies: resolvePossiblePolicies(settings.repoConfig, id) !== null,
        silencesStatuses: settings.conversation.silence.emptyStatuses,
      });
    const checkTeams = async () => {
      const verdicts: Verdict[] = [];
      for (const team of teamsOf(settings, id)) {
        visibleBranch();
        verdicts.push(...(await this.checkTeam(repo, team)));
      }
      return verdicts;
    };

    const unseen = asFailure("Check the repository's name, and give the bot access to it.");
    return [
      ...(await run('access', () => checkAccess().catch(unseen))),
      ...(await run('teams', checkTeams)),
      ...(await run('webhook', checkHooks)),
      ...(await run('deliveries', checkDeliveries)),
      ...(await run('protection', checkBranch)),
    ];
  }

  /** Asks just what the gate would ask. */
  private checkTeam(repo: string, team: string): Promise<Verdict[]> {
    return this.forge
      .isTeamMember(repo, team, this.account.user)
      .then(() => [ok(`The bot can see who is in ${team}.`)])
      .catch(asFailure(`Check the name ${team}, and let the bot read the organisation's teams.`))
      .catch((error: unknown) => [verdictOfError(error)]);
  }
}

export async function checkForges(
  settings: ServerSettings,
  repoIds: string[],
  records: Records,
  timeoutMs: number,
): Promise<Finding[]> {
  const results = settings.forges.map((account) =>
    new ForgeChecks(settings, account, records, timeoutMs).run(
      repoIds.filter((id) => id.startsWith(`${hostOf(account)}/`)),
    ),
  );
  return (await Promise.all(results)).flat();
}
