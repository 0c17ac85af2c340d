import { Global, Module } from '@nestjs/common';
import { ForgeBudget } from './forge-budget.js';

@Global()
@Module({ providers: [ForgeBudget], exports: [ForgeBudget] })
export class BudgetModule {}
